# Fails the plan when anyone else can read the orders, or becomes an administrator.
data "datatier_mongodb_access" "orders" {
  object    = "shop.orders"
  privilege = "find"

  lifecycle {
    postcondition {
      condition     = length(setsubtract(self.accounts, ["shop.app", "admin.root", "local.__system"])) == 0
      error_message = "These accounts can read shop.orders: ${join(", ", self.accounts)}."
    }
    postcondition {
      condition     = length(setsubtract(self.administrators, ["admin.root", "local.__system"])) == 0
      error_message = "These accounts are administrators: ${join(", ", self.administrators)}."
    }
  }
}
