# terraform apply -invoke=action.datatier_s3_empty_prefix.thumbnails
action "datatier_s3_empty_prefix" "thumbnails" {
  config {
    bucket = "shop-site"
    prefix = "thumbnails/"
  }
}

# Hides the drafts, and keeps their versions.
action "datatier_s3_empty_prefix" "drafts" {
  config {
    bucket        = "shop-invoices"
    prefix        = "drafts/"
    keep_versions = true
    batch_size    = 200
    timeout       = 7200
  }
}

# Drops the thumbnails whenever their size changes.
resource "terraform_data" "thumbnail_width" {
  input = 320

  lifecycle {
    action_trigger {
      events  = [after_update]
      actions = [action.datatier_s3_empty_prefix.thumbnails]
    }
  }
}
