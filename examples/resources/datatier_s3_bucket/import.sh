# name
terraform import datatier_s3_bucket.invoices shop-invoices
