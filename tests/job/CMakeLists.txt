clview_tests(job clview_job FAST DemoScene.* LoadBalancer.* SceneHash.* SequenceJob.* StopCriteria.*)
add_dependencies(job_tests clview fault_layer)
