data "datatier_s3_buckets" "shop" {
  name_prefix = "shop-"
}

output "buckets" {
  value = data.datatier_s3_buckets.shop.names
}
