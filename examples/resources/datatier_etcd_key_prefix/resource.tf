# Other keys under /shop/features/ are left alone.
resource "datatier_etcd_key_prefix" "features" {
  prefix = "/shop/features/"
  keys = {
    gift-cards    = "true"
    "search/beta" = "false"
  }
}

# Any other key under /shop/routes/ is deleted.
resource "datatier_etcd_key_prefix" "routes" {
  prefix    = "/shop/routes/"
  keys      = { checkout = "eu-1" }
  exclusive = true
}
