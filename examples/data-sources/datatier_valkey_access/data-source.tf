# Fails the plan when an unknown account or administrator appears.
data "datatier_valkey_access" "all" {
  lifecycle {
    postcondition {
      condition     = length(setsubtract(self.accounts, ["admin", "shop-app"])) == 0
      error_message = "Unknown accounts: ${join(", ", setsubtract(self.accounts, ["admin", "shop-app"]))}."
    }
    postcondition {
      condition     = toset(self.administrators) == toset(["admin"])
      error_message = "The administrators are ${join(", ", self.administrators)}."
    }
  }
}

# Who can read this key?
data "datatier_valkey_access" "sessions" {
  object    = "session:1"
  privilege = "read"
}
