# These state all access to each thing. Use them in place of the lists of single grants in adopt.tfquery.hcl.

list "datatier_rabbitmq_access_policy" "all" {
  provider = datatier
  limit    = 10000
}
