variable "orders_password" {
  type      = string
  ephemeral = true
}

# Pass its url to a write-only argument, such as that of a secret store.
ephemeral "datatier_mysql_url" "orders" {
  username = "orders"
  password = var.orders_password
  database = "orders"
}
