data "datatier_s3_objects" "releases" {
  bucket    = "shop-site"
  prefix    = "releases/"
  recursive = false
}

output "releases" {
  value = data.datatier_s3_objects.releases.prefixes
}
