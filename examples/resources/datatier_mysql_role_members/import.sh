# role
terraform import datatier_mysql_role_members.reporting reporting
