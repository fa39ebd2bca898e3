output "urls" {
  description = "The URLs with which the service logs in. Give them to a write-only attribute of your secret store."
  ephemeral   = true
  sensitive   = true

  value = {
    postgresql = ephemeral.datatier_postgresql_url.this.url
    rabbitmq   = ephemeral.datatier_rabbitmq_url.this.url
    valkey     = ephemeral.datatier_valkey_url.this.url
  }
}

output "password_version" {
  description = "The version for that attribute. It makes the store wait until the accounts have the passwords."
  value       = var.password_version

  depends_on = [datatier_postgresql_role.service, datatier_rabbitmq_user.this, datatier_valkey_user.this]
}
