"""The public functions that have no row, since no reference can be called with drawn tensors.

Each name stands for `compat.f`, `torch.f` and `x.f` alike. Their tests are in files of their own.
"""

_BY_REASON = {
    "they make tensors from other data, or other data from tensors": """
        arange empty empty_like eye full linspace ones zeros fftfreq rfftfreq assign convert
        from_dlpack to_dlpack from_numpy to_numpy numpy save load broadcast_shapes as_subclass
    """,
    "their results are random": """
        rand randn randint randperm rand_like randn_like randint_like normal bernoulli multinomial
        poisson binomial uniform_ random_ normal_ bernoulli_ exponential_ cauchy_ log_normal_
        geometric_ svd_lowrank pca_lowrank manual_seed seed initial_seed get_rng_state
        set_rng_state thread_safe_generator
    """,
    "they concern graphs": """
        backward grad detach detach_ requires_grad requires_grad_ set_requires_grad zero_grad
        enable_grad no_grad set_grad_enabled is_grad_enabled is_inference_mode_enabled retain_grad
        register_hook register_post_accumulate_grad_hook bridge vmap compile set_anomaly_enabled
        is_anomaly_enabled is_anomaly_check_nan_enabled
    """,
    "they concern devices and memory": """
        device device_of get_device to_device cuda xpu best_device device_count device_properties
        synchronize autocast use_device current_stream use_stream is_oom retry_on_oom empty_cache
        max_memory_allocated max_memory_reserved mem_get_info memory_allocated memory_reserved
        reset_peak_memory_stats track_memory data_ptr set_ resize_ resize_as_ is_set_to
        untyped_storage storage memory_stats memory_summary get_device_module pin_memory is_pinned
        record_stream share_memory_ is_autocast_enabled get_autocast_dtype set_autocast_dtype
        is_autocast_cache_enabled set_autocast_cache_enabled is_autocast_cpu_enabled
        get_autocast_cpu_dtype get_autocast_gpu_dtype set_autocast_cpu_dtype set_autocast_gpu_dtype
    """,
    "they take no tensor": """
        can_cast finfo iinfo isdtype result_type sym_int sym_float sym_max sym_min typename
    """,
    "they concern the process": """
        adopt available_backends register_backend get_backend set_backend use_backend backend_of
        is_tensor
        default_device default_dtype set_default_device set_default_dtype get_default_device
        get_default_dtype set_default_tensor_type set_num_threads get_num_threads
        set_num_interop_threads get_num_interop_threads set_float32_matmul_precision
        get_float32_matmul_precision use_deterministic_algorithms
        are_deterministic_algorithms_enabled is_deterministic_algorithms_warn_only_enabled
        set_warn_always is_warn_always_enabled set_printoptions set_flush_denormal
    """,
}
WITHOUT_A_ROW = {name for names in _BY_REASON.values() for name in names.split()}
