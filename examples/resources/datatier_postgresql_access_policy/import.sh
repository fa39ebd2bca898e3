# The ID is the database. All the access that it has becomes grant blocks.
terraform import datatier_postgresql_access_policy.shop shop
