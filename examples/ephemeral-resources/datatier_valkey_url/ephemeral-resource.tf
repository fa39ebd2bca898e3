variable "app_password" {
  type      = string
  ephemeral = true
}

resource "datatier_valkey_user" "app" {
  name                = "shop-app"
  keys                = ["~shop:*"]
  commands            = ["+@read", "+@write", "+@connection", "-@dangerous"]
  password_wo         = var.app_password
  password_wo_version = 1
}

# Give its url to a write-only attribute of your secret store.
ephemeral "datatier_valkey_url" "app" {
  username = datatier_valkey_user.app.name
  password = var.app_password
}
