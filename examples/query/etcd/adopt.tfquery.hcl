list "datatier_etcd_auth" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_etcd_role" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_etcd_user" "all" {
  provider = datatier
  limit    = 10000
}

# A resource for each key. Without config, it finds every key in the cluster.
list "datatier_etcd_key" "shop" {
  provider = datatier
  limit    = 10000

  config {
    prefix = "/shop/"
  }
}

# One resource for all the keys under a prefix of your choice. Keep the two
# lists apart, as a key that two resources declare fails the plan.
list "datatier_etcd_key_prefix" "config" {
  provider = datatier
  limit    = 10000

  config {
    prefix = "/config/"
  }
}
