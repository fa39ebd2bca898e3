ephemeral "datatier_s3_object" "password" {
  bucket = "shop-config"
  key    = "database/password"
}

resource "datatier_postgresql_role" "app" {
  name                = "shop-app"
  login               = true
  password_wo         = ephemeral.datatier_s3_object.password.content
  password_wo_version = 1
}
