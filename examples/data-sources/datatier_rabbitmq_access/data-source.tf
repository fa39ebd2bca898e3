# Who can consume from this queue?
data "datatier_rabbitmq_access" "invoices" {
  vhost     = "billing"
  object    = "invoices.mail"
  privilege = "read"
}

output "invoice_readers" {
  value = data.datatier_rabbitmq_access.invoices.accounts
}

# The plan fails when an unknown user or administrator appears.
data "datatier_rabbitmq_access" "all" {
  lifecycle {
    postcondition {
      condition     = length(setsubtract(self.accounts, ["admin", "invoicer", "mailer"])) == 0
      error_message = "There is an unknown user among ${join(", ", self.accounts)}."
    }
    postcondition {
      condition     = length(setsubtract(self.administrators, ["admin"])) == 0
      error_message = "There is an unknown administrator among ${join(", ", self.administrators)}."
    }
  }
}
