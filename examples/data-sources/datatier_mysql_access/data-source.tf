data "datatier_mysql_access" "cards" {
  database  = "shop"
  object    = "cards"
  privilege = "SELECT"
}

output "may_read_cards" {
  value = data.datatier_mysql_access.cards.accounts
}

# The plan fails when an unknown account or administrator appears.
data "datatier_mysql_access" "everyone" {
  lifecycle {
    postcondition {
      condition     = length(setsubtract(self.accounts, ["root@localhost", "admin@%", "shop_app@%"])) == 0
      error_message = "There is an unknown account among ${join(", ", self.accounts)}."
    }

    postcondition {
      condition     = length(setsubtract(self.administrators, ["root@localhost", "admin@%"])) == 0
      error_message = "There is an unknown administrator among ${join(", ", self.administrators)}."
    }
  }
}
