data "datatier_s3_object" "rates" {
  bucket = "shop-config"
  key    = "shipping/rates.json"
}

output "domestic_rate" {
  value = jsondecode(data.datatier_s3_object.rates.content).domestic
}
