# Nobody else has a permission on the vhost, the provider's own user aside.
resource "datatier_rabbitmq_access_policy" "billing" {
  vhost = "billing"

  grant {
    user  = "invoicer"
    write = "^invoices$"
  }

  grant {
    user = "mailer"
    read = "^invoices\\.mail$"
  }

  topic_permission {
    user     = "invoicer"
    exchange = "invoices"
    write    = "^invoice\\.(issued|voided)$"
  }
}
