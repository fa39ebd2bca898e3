resource "datatier_s3_bucket" "uploads" {
  name = "shop-uploads"
}

resource "datatier_s3_bucket_cors" "uploads" {
  bucket = datatier_s3_bucket.uploads.name

  rule {
    allowed_origins = ["https://shop.example.com"]
    allowed_methods = ["GET", "PUT"]
    allowed_headers = ["*"]
    expose_headers  = ["ETag"]
    max_age         = "1h"
  }
}
