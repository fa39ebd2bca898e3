# This may be new in every run, as an ephemeral random password is.
variable "new_password" {
  type      = string
  ephemeral = true
}

# The store is written first.
resource "datatier_nats_kv_entry" "password" {
  bucket           = "secrets"
  key              = "shop.password"
  value_wo         = var.new_password
  value_wo_version = 1
}

# The revision makes this wait for that write.
ephemeral "datatier_nats_kv_entry" "password" {
  bucket   = datatier_nats_kv_entry.password.bucket
  key      = datatier_nats_kv_entry.password.key
  revision = datatier_nats_kv_entry.password.revision
}

# The revision alone would not do as a version: it starts again in a bucket that is made anew.
locals {
  last_write = jsonencode([datatier_nats_kv_entry.password.revision, datatier_nats_kv_entry.password.value_set_at])
}

# The user only ever gets the password that the store has.
resource "datatier_mongodb_user" "app" {
  database            = "shop"
  name                = "app"
  password_wo         = ephemeral.datatier_nats_kv_entry.password.value
  password_wo_version = parseint(substr(sha256(local.last_write), 0, 12), 16)
}
