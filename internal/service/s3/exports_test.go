package s3

// FindBucketByName is the finder, for the acceptance tests.
var FindBucketByName = findBucketByName
