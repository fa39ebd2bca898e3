variable "invoicer_password" {
  type      = string
  ephemeral = true
}

# Pass its url to a write-only attribute of your secret store.
ephemeral "datatier_rabbitmq_url" "invoicer" {
  username = "invoicer"
  password = var.invoicer_password
  vhost    = "billing"
}
