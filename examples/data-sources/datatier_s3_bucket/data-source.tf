data "datatier_s3_bucket" "backups" {
  name = "shop-backups"

  lifecycle {
    postcondition {
      condition     = self.versioning == true
      error_message = "Backups need a versioned bucket."
    }
  }
}
