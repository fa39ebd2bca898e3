resource "datatier_mysql_user" "app" {
  name = "app"
}

resource "datatier_mysql_grant" "database" {
  user       = datatier_mysql_user.app.name
  host       = datatier_mysql_user.app.host
  database   = "shop"
  privileges = ["SELECT", "INSERT", "UPDATE"]
}

resource "datatier_mysql_grant" "columns" {
  role       = "support"
  database   = "shop"
  table      = "customers"
  privileges = ["SELECT (id, name)"]
}

resource "datatier_mysql_grant" "procedure" {
  role       = "support"
  database   = "shop"
  procedure  = "refund"
  privileges = ["EXECUTE"]
}

resource "datatier_mysql_grant" "tenants" {
  role             = "reporting"
  database_pattern = "tenant\\_%"
  privileges       = ["SELECT"]
}

resource "datatier_mysql_grant" "server" {
  role       = "monitoring"
  database   = "*"
  privileges = ["PROCESS", "REPLICATION CLIENT"]
}

# It may pass on BACKUP_ADMIN, but not SELECT.
resource "datatier_mysql_grant" "backups" {
  role                         = "backups"
  database                     = "*"
  privileges                   = ["SELECT", "BACKUP_ADMIN"]
  grantable_dynamic_privileges = ["BACKUP_ADMIN"]
}
