variable "app_password" {
  type      = string
  ephemeral = true
}

resource "datatier_mongodb_user" "app" {
  database            = "shop"
  name                = "app"
  password_wo         = var.app_password
  password_wo_version = 1
  roles               = [{ database = "shop", name = "readWrite" }]
}

ephemeral "datatier_mongodb_url" "app" {
  username = datatier_mongodb_user.app.name
  password = var.app_password
  database = datatier_mongodb_user.app.database
}

# Any write-only argument can take the URL, such as that of a secret store.
resource "datatier_etcd_key" "mongodb_url" {
  key              = "/shop/mongodb_url"
  value_wo         = ephemeral.datatier_mongodb_url.app.url
  value_wo_version = datatier_mongodb_user.app.password_wo_version
}
