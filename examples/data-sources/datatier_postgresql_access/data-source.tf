# Who can read this table, or a column of it?
data "datatier_postgresql_access" "cards" {
  database  = "shop"
  object    = "sales.cards"
  privilege = "SELECT"
}

output "may_read_cards" {
  value = data.datatier_postgresql_access.cards.accounts
}

locals {
  administrators = ["postgres", "terraform"]
  accounts       = concat(local.administrators, ["shop_api", "shop_reports"])
}

# The plan fails when an unknown account or administrator appears. If a cloud keeps a
# database to itself, add privilege = "CONNECT", which looks into no database.
data "datatier_postgresql_access" "everyone" {
  lifecycle {
    postcondition {
      condition     = length(setsubtract(self.accounts, local.accounts)) == 0
      error_message = "Unknown accounts: ${join(", ", setsubtract(self.accounts, local.accounts))}."
    }

    postcondition {
      condition     = length(setsubtract(self.administrators, local.administrators)) == 0
      error_message = "Unknown administrators: ${join(", ", setsubtract(self.administrators, local.administrators))}."
    }
  }
}
