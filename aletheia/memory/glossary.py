"""Chinese words of programming and their English, since code and questions often mix the two."""

from __future__ import annotations

from aletheia.words import terms

_ENTRIES = """
请求:request 响应:response 会话:session 令牌:token 登录:login 注销:logout 认证:auth 鉴权:auth
授权:authorize 权限:permission 角色:role 用户:user 账号:account 账户:account 密码:password
密钥:secret,key 签名:sign,signature 加密:encrypt 解密:decrypt 哈希:hash 证书:certificate
配置:config 设置:setting 环境:environment 变量:variable 常量:constant 参数:argument,parameter
默认:default 函数:function 方法:method 接口:interface,api 类型:type 对象:object 实例:instance
模块:module 依赖:dependency 版本:version 插件:plugin 扩展:extension 属性:attribute 字段:field
数据库:database 数据:data 查询:query 索引:index 事务:transaction 迁移:migration 连接:connection
缓存:cache 队列:queue 任务:task,job 消息:message 事件:event 信号:signal 回调:callback 钩子:hook
线程:thread 进程:process 协程:coroutine 并发:concurrent 异步:async 同步:sync 死锁:deadlock
超时:timeout 重试:retry 过期:expire,expiry 有效期:expire,lifetime 限制:limit 上限:limit,max
最大:max 最小:min 大小:size 长度:length 数量:count,number 时间:time 日期:date 时区:timezone
错误:error 报错:error 异常:exception 失败:fail 警告:warning 抛出:raise,throw 崩溃:crash
日志:log 调试:debug 测试:test 断言:assert 监控:monitor 指标:metric 性能:performance 内存:memory
文件:file 目录:directory,folder 文件夹:folder 路径:path 上传:upload 下载:download 压缩:compress
服务器:server 服务:service 客户端:client 端口:port 主机:host 地址:address,url 域名:domain
监听:listen 代理:proxy 网络:network 协议:protocol 路由:route 重定向:redirect 中间件:middleware
视图:view 模板:template 渲染:render 页面:page 组件:component 样式:style 表单:form 静态:static
状态:status,state 上下文:context 装饰器:decorator 过滤:filter 排序:sort 分页:paginate 搜索:search
解析:parse 编译:compile 构建:build 部署:deploy 发布:release,publish 安装:install 打包:package
启动:start 停止:stop 关闭:close,disable 开启:enable 启用:enable 禁用:disable 运行:run 执行:execute
创建:create 删除:delete,remove 更新:update 修改:modify 保存:save 存储:store 读取:read 写入:write
加载:load 导入:import 导出:export 发送:send 接收:receive 返回:return 调用:call 注册:register
校验:validate,verify 验证:validate,verify 检查:check 校验和:checksum 生成:generate 转换:convert
序列化:serialize 编码:encode 解码:decode 转义:escape 格式:format 初始化:initialize 处理:handle
字符串:string 数组:array 列表:list 字典:dict 字节:byte 表达式:expression 运算符:operator
命令行:cli 命令:command 脚本:script 文档:documentation 注释:comment 分支:branch 提交:commit
开发:development 生产:production 应用:application 容器:container 备份:backup 优化:optimize
订单:order 支付:payment 退款:refund 价格:price 库存:inventory 邮件:email 通知:notification
图片:image 语言:language 翻译:translate 顺序:order 优先级:priority 嵌套:nested 前缀:prefix
自定义:custom 全局:global 安全:security 输入:input 输出:output 浏览器:browser 跨域:cors
"""
_ENGLISH = dict(entry.split(":") for entry in _ENTRIES.split())


def translations(text: str) -> list[tuple[int, int, list[str]]]:
    """The start, end and English terms of each known word, the longest where two start alike."""
    found, at = [], 0
    while at < len(text):
        word = next((text[at:end] for end in (at + 3, at + 2) if text[at:end] in _ENGLISH), "")
        if word:
            found.append((at, at + len(word), terms(_ENGLISH[word])))
        at += len(word) or 1
    return found
