resource "datatier_etcd_role" "shop" {
  name = "shop"

  permission {
    key    = "/shop/"
    prefix = true
    access = "read"
  }

  permission {
    key    = "/shop/leader"
    access = "readwrite"
  }
}

# Reads every key.
resource "datatier_etcd_role" "monitoring" {
  name = "monitoring"

  permission {
    all_keys = true
    access   = "read"
  }
}
