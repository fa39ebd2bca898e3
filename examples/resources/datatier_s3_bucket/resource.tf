resource "datatier_s3_bucket" "invoices" {
  name       = "shop-invoices"
  versioning = true
  tags       = { team = "shop" }
}

# No version can be deleted for a year, except by keys that may bypass governance.
resource "datatier_s3_bucket" "audit" {
  name        = "shop-audit"
  object_lock = true

  default_retention {
    mode  = "governance"
    years = 1
  }
}
