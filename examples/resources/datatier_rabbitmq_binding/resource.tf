resource "datatier_rabbitmq_exchange" "invoices" {
  name = "invoices"
  type = "topic"
}

resource "datatier_rabbitmq_queue" "issued" {
  name = "invoices.issued"
}

resource "datatier_rabbitmq_binding" "issued" {
  source      = datatier_rabbitmq_exchange.invoices.name
  destination = datatier_rabbitmq_queue.issued.name
  routing_key = "invoice.issued.#"
}
