# Nobody else has this role.
resource "datatier_mysql_role_members" "reporting" {
  role    = "reporting"
  members = ["ann@10.0.%", "finance"]
  admins  = ["ann@10.0.%"]
}
