data "datatier_s3_server" "this" {}

output "endpoint" {
  value = data.datatier_s3_server.this.endpoint
}
