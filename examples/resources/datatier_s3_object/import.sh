# bucket,key
terraform import datatier_s3_object.shipping shop-config,shipping/rates.json
