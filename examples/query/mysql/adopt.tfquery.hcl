# terraform query -generate-config-out=adopted.tf
#
# Built-in accounts and the provider's own login are left out. Terraform stops silently at each limit.

list "datatier_mysql_database" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_mysql_role" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_mysql_user" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_mysql_grant" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_mysql_role_membership" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_mysql_default_roles" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_mysql_setting" "all" {
  provider = datatier
  limit    = 10000
}
