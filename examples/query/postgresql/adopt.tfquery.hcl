list "datatier_postgresql_role" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_role_membership" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_database" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_schema" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_grant" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_default_privileges" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_extension" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_function" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_policy" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_row_security" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_publication" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_subscription" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_replication_slot" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_foreign_server" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_user_mapping" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_security_label" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_postgresql_setting" "all" {
  provider = datatier
  limit    = 10000
}
