variable "app_password" {
  type      = string
  ephemeral = true
}

resource "datatier_etcd_user" "app" {
  name                = "shop-app"
  password_wo         = var.app_password
  password_wo_version = 1
}

# Give its url to a write-only attribute of your secret store.
ephemeral "datatier_etcd_url" "app" {
  username = datatier_etcd_user.app.name
  password = var.app_password
}
