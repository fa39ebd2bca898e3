resource "datatier_rabbitmq_topic_permission" "invoicer" {
  vhost    = "billing"
  user     = "invoicer"
  exchange = "invoices"
  write    = "^invoice\\.(issued|voided)$"
  read     = ".*"
}

resource "datatier_rabbitmq_permission" "invoicer" {
  vhost = "billing"
  user  = "invoicer"
  write = "^invoices$"

  # Without the topic permission, the user could publish with any routing key.
  depends_on = [datatier_rabbitmq_topic_permission.invoicer]
}
