data "datatier_mysql_query" "tenants" {
  database   = "shop"
  statement  = "SELECT name FROM tenants WHERE region = ? ORDER BY name"
  parameters = ["eu"]
  max_rows   = 500
}

output "tenants" {
  value = data.datatier_mysql_query.tenants.rows[*].name
}
