# bucket
terraform import datatier_s3_bucket_cors.uploads shop-uploads
