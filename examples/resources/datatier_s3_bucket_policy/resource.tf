resource "datatier_s3_bucket" "site" {
  name = "shop-site"
}

resource "datatier_s3_bucket_policy" "site" {
  bucket = datatier_s3_bucket.site.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::${datatier_s3_bucket.site.name}/*"
    }]
  })
}
