variable "app_password" {
  type      = string
  ephemeral = true
}

resource "datatier_etcd_key" "password" {
  key              = "/secrets/shop-app"
  value_wo         = var.app_password
  value_wo_version = 1
}

# The revision makes Terraform read the key only after it is written.
ephemeral "datatier_etcd_key" "password" {
  key      = datatier_etcd_key.password.key
  revision = datatier_etcd_key.password.revision
}

# The revision alone would not do as a version: it starts again in a rebuilt cluster.
locals {
  last_write = jsonencode([datatier_etcd_key.password.revision, datatier_etcd_key.password.value_set_at])
}

resource "datatier_etcd_user" "app" {
  name                = "shop-app"
  password_wo         = ephemeral.datatier_etcd_key.password.value
  password_wo_version = parseint(substr(sha256(local.last_write), 0, 12), 16)
}
