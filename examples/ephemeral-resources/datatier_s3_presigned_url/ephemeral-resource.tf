ephemeral "datatier_s3_presigned_url" "report" {
  bucket     = "shop-invoices"
  key        = "reports/first.csv"
  method     = "PUT"
  expires_in = "10m"
}

resource "terraform_data" "upload" {
  provisioner "local-exec" {
    command     = "curl --fail --upload-file first.csv \"$URL\""
    environment = { URL = ephemeral.datatier_s3_presigned_url.report.url }
  }
}
