# The ID is the role.
terraform import datatier_postgresql_role_members.readers shop_readers
