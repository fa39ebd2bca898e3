# bucket
terraform import datatier_s3_bucket_lifecycle.invoices shop-invoices
