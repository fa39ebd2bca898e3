# These state all access to each thing. Use them in place of the lists of single grants in adopt.tfquery.hcl.

list "datatier_mysql_access_policy" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_mysql_role_members" "all" {
  provider = datatier
  limit    = 10000
}
