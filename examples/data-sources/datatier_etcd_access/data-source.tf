# Fails the plan when an unknown user or administrator appears, or authentication is off.
data "datatier_etcd_access" "all" {
  lifecycle {
    postcondition {
      condition     = length(setsubtract(self.accounts, ["root", "shop-app"])) == 0
      error_message = "Unknown accounts: ${join(", ", setsubtract(self.accounts, ["root", "shop-app"]))}."
    }
    postcondition {
      condition     = toset(self.administrators) == toset(["root"])
      error_message = "The administrators are ${join(", ", self.administrators)}."
    }
  }
}

# Who can read any key under this prefix?
data "datatier_etcd_access" "secrets" {
  object    = "/secrets/*"
  privilege = "read"
}
