resource "datatier_s3_bucket" "invoices" {
  name       = "shop-invoices"
  versioning = true
}

resource "datatier_s3_bucket_lifecycle" "invoices" {
  bucket = datatier_s3_bucket.invoices.name

  rule {
    id                = "drafts"
    prefix            = "drafts/"
    expire_after_days = 30
  }

  rule {
    id                           = "history"
    noncurrent_expire_after_days = 90
    noncurrent_versions_kept     = 3
    expire_delete_markers        = true
  }
}
