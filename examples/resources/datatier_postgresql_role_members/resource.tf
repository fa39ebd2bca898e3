# Nobody else is a member of the role.
resource "datatier_postgresql_role_members" "readers" {
  role    = "shop_readers"
  members = ["shop_reports", "ann"]
}

# An empty list keeps everybody out of the role that owns the tables.
resource "datatier_postgresql_role_members" "owner" {
  role    = "shop_owner"
  members = []
}
