variable "billing_password" {
  type      = string
  ephemeral = true
}

resource "datatier_postgresql_role" "billing_api" {
  name                = "billing_api"
  login               = true
  password_wo         = var.billing_password
  password_wo_version = 1
}

# Pass its url to a write-only attribute of your secret store.
ephemeral "datatier_postgresql_url" "billing_api" {
  username = datatier_postgresql_role.billing_api.name
  password = var.billing_password
  database = "billing"
}
