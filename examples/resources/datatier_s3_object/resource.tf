variable "payment_key" {
  type      = string
  ephemeral = true
}

resource "datatier_s3_bucket" "config" {
  name = "shop-config"
}

resource "datatier_s3_object" "shipping" {
  bucket        = datatier_s3_bucket.config.name
  key           = "shipping/rates.json"
  content       = jsonencode({ domestic = 4.9, abroad = 12 })
  content_type  = "application/json"
  cache_control = "max-age=300"
}

resource "datatier_s3_object" "payment_key" {
  bucket             = datatier_s3_bucket.config.name
  key                = "payment/key"
  content_wo         = var.payment_key
  content_wo_version = 1
}
