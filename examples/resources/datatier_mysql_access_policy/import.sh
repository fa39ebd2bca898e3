# database
terraform import datatier_mysql_access_policy.shop shop
