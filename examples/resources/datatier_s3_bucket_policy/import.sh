# bucket
terraform import datatier_s3_bucket_policy.site shop-site
