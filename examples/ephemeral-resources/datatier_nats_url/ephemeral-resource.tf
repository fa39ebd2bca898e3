variable "app_password" {
  type      = string
  ephemeral = true
}

# The user is declared in the server's configuration.
ephemeral "datatier_nats_url" "app" {
  username = "shop"
  password = var.app_password
}

# Any write-only argument can take the URL, such as that of a secret store.
resource "datatier_etcd_key" "nats_url" {
  key              = "/shop/nats_url"
  value_wo         = ephemeral.datatier_nats_url.app.url
  value_wo_version = 1
}
