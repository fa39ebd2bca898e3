data "datatier_postgresql_query" "tenants" {
  database   = "control"
  statement  = "SELECT name, region FROM tenants WHERE plan = $1 ORDER BY name"
  parameters = ["dedicated"]
}

output "regions" {
  value = { for row in data.datatier_postgresql_query.tenants.rows : row.name => row.region }
}
