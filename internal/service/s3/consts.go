package s3

const (
	typeBucket          = "datatier_s3_bucket"
	typeBucketCORS      = "datatier_s3_bucket_cors"
	typeBucketLifecycle = "datatier_s3_bucket_lifecycle"
	typeBucketPolicy    = "datatier_s3_bucket_policy"
	typeObject          = "datatier_s3_object"
)

const (
	attrBucket        = "bucket"
	attrContent       = "content"
	attrContentBase64 = "content_base64"
	attrEncryption    = "encryption"
	attrETag          = "etag"
	attrKey           = "key"
	attrKMSKeyID      = "kms_key_id"
	attrObjectLock    = "object_lock"
	attrPolicy        = "policy"
	attrPrefix        = "prefix"
	attrRetention     = "default_retention"
	attrRule          = "rule"
	attrTags          = "tags"
	attrVersionID     = "version_id"
	attrVersioning    = "versioning"
)

// noEncryption turns encryption off, where null leaves it alone.
const noEncryption = "none"
